"""The hashes and proofs of an RFC 6962 Merkle tree."""

from collections.abc import Sequence
from hashlib import sha256

EMPTY_ROOT = sha256().digest()


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def _left_size(size: int) -> int:
    """A tree's left branch holds the largest power of two below its size."""
    return 1 << (size - 1).bit_length() - 1


def inclusion_path(index: int, size: int) -> list[range]:
    """Returns the leaves under each hash of an inclusion proof, from the leaf's sibling upwards."""
    path, start, stop = [], 0, size
    while stop - start > 1:
        middle = start + _left_size(stop - start)
        path.append(range(middle, stop) if index < middle else range(start, middle))
        start, stop = (start, middle) if index < middle else (middle, stop)
    return path[::-1]


def consistency_path(old_size: int, size: int) -> list[range]:
    """Returns the leaves under each hash of a consistency proof, lowest first."""
    path, start, stop = [], 0, size
    while old_size and stop != old_size:
        middle = start + _left_size(stop - start)
        path.append(range(middle, stop) if old_size <= middle else range(start, middle))
        start, stop = (start, middle) if old_size <= middle else (middle, stop)
    if start:  # otherwise this branch is the old tree, whose root the reader has
        path.append(range(start, stop))
    return path[::-1]


def proves_inclusion(leaf: bytes, index: int, proof: Sequence[bytes], *, size: int, root: bytes) -> bool:
    if not 0 <= index < size or len(path := inclusion_path(index, size)) != len(proof):
        return False
    for leaves, other in zip(path, proof, strict=True):
        leaf = node_hash(leaf, other) if leaves.start > index else node_hash(other, leaf)
    return leaf == root


def proves_consistency(proof: Sequence[bytes], *, old_size: int, old_root: bytes, size: int, root: bytes) -> bool:
    """Whether the tree of `size` leaves begins with the older one."""
    if not 0 <= old_size <= size or len(path := consistency_path(old_size, size)) != len(proof):
        return False
    if not old_size:
        return old_root == EMPTY_ROOT
    old = new = old_root
    for leaves, other in zip(path, proof, strict=True):
        if leaves.stop == old_size:
            old = new = other
        elif leaves.start >= old_size:
            new = node_hash(new, other)
        else:
            old, new = node_hash(other, old), node_hash(other, new)
    return (old, new) == (old_root, root)
