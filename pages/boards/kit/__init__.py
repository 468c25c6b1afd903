"""What the screens share: items, figures, links, tools and courses. Hosts call `answer`."""
