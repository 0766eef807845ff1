"""Effects on found graphs: is the doubt honest, and how many questions remove it?"""
