"""Knowledge, learning and the methods that turn answers into probabilities. No Django here."""
