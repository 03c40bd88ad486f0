"""Reading what people and tools say, with no language model, no database and no Django."""
