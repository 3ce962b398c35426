"""Reading graphs and labels from files, and writing results. One module for each format."""
