"""Taking an API key in the browser, and going from the demo to a real site with it."""
