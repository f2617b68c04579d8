"""What a call or a macro means: the project's own code, Base or a modelled package."""
