"""The pages of one knowledge base."""
