"""From an accession to a study folder. Apart from `string`, nothing else goes online."""
