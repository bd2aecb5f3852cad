"""The stand-in API and its made-up videos. A real site never imports this package."""
