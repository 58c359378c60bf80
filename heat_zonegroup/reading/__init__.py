"""Turn what Heat and Nova know into the values that planning takes."""
