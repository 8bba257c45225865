"""torchvision's transforms, with draws for a whole batch at once."""
