"""The page: a Dash app with a module for each panel."""
