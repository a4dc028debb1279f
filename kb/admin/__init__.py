from kb.admin import cases, knowledge_bases, people, vocabulary

__all__ = ["cases", "knowledge_bases", "people", "vocabulary"]
