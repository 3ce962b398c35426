"""Adapters for other libraries. Each holds no algorithm, and is imported only when it is used."""
