"""Tables: from files, with the kind of each column, as numbers."""
