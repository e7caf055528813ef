"""The vendors whose files are known, each as a description for the layouts."""
