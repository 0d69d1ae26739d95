"""Starting and stopping the parts."""
