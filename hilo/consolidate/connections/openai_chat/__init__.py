"""Any server that speaks OpenAI's chat completions with tools, such as Ollama or llama.cpp."""
