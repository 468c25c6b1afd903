"""What surrounds every screen: events, tools and courses. Hosts call `answer`."""
