"""Claude through the Anthropic API. Only `key` can be imported without loading the SDK."""
