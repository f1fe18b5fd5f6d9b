"""Golden images. `workshop` runs the steps, and each other module is one of them."""
