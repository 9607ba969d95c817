"""A bug of ours that only some tasks set off."""

from ls_consensus.kinds.text.kind import TextKind


def crash_on(monkeypatch, ids):
    decode = TextKind.decode

    def faulty(self, items, task, note):
        if task.id in ids:
            raise ZeroDivisionError("a bug")
        return decode(self, items, task, note)

    monkeypatch.setattr(TextKind, "decode", faulty)
