"""Files and data frames to one validated table of counts; taxon names and lineages."""
