"""The routes that Hub88 calls. Its wallet calls, which go the other way, are in `wallets.remote.protocols.hub88`."""
