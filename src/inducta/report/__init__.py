"""Results as one self-contained web page, and models as HTML for a notebook."""
