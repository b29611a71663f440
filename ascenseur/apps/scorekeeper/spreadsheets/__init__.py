"""Score sheets to and from spreadsheet files."""
