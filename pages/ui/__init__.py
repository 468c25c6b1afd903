"""What the pages share: the live component, figures, widgets and the theme."""
