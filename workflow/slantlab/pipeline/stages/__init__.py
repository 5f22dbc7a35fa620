"""One function for each rule. It reads the rule's inputs, calls the library, and writes."""
