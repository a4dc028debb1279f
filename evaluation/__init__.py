"""How good the probabilities are: measures, the paper's tables, comparison and charts. No Django here."""
