"""The markers that runs share."""
