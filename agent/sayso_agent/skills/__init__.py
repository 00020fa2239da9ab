"""Skills: written instructions for kinds of work, which the model reads when it needs them."""
