"""The papers' exact protocol, with an audit of its score."""
