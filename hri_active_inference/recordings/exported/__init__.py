"""A recording as a folder of tables, which reads back as the same recording."""
