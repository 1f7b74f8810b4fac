"""What was typed, as filters, text and places."""
