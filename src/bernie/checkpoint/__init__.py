"""Model descriptions, the saved folder and foreign formats."""
