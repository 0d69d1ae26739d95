"""From a table of items to a folder that runs in participants' browsers. `site/` has the files that they get."""
