"""What people look at: the report, its figures and the templates of the page. Nothing here knows Flask or Redis."""
