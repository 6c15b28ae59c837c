"""Checks Nixie's evidence as evidence.md says: python verify_evidence.py EVIDENCE.zip PUBLIC_KEY_HEX"""

import json
import sys
from hashlib import sha256
from zipfile import ZipFile

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

FACTS = ("seq", "at", "actor", "credential", "action", "subject", "queue", "detail")
unhex = bytes.fromhex


def h(*fields: bytes | str | int | None) -> bytes:
    raw = (f if isinstance(f, bytes) else b"" if f is None else str(f).encode() for f in fields)
    return sha256(b"".join(len(f).to_bytes(8, "big") + f for f in raw)).digest()


def require(holds: bool, cause: str) -> None:
    if not holds:
        raise ValueError(cause)


def verify(archive: ZipFile, key: Ed25519PublicKey) -> str:
    signed = archive.read("manifest.json")
    key.verify(unhex(archive.read("manifest.sig").decode()), signed)
    manifest = json.loads(signed)
    require(manifest["format"] == "nixie evidence 1", "it is in another format")
    names = sorted([*manifest["files"], "manifest.json", "manifest.sig"])
    require(sorted(archive.namelist()) == names, "a file was added or removed")
    for name, digest in manifest["files"].items():
        require(sha256(archive.read(name)).hexdigest() == digest, f"{name} was changed")

    seq, link, stages = manifest["after"]["seq"], unhex(manifest["after"]["hash"]), {}
    for event in map(json.loads, archive.open("events.jsonl")):
        require(event["seq"] == (seq := seq + 1), f"event {seq} is missing")
        if "digest" in event:
            link = h(link, unhex(event["digest"]))
            continue
        reason, reason_digest = event["reason"], unhex(event["reason_digest"])
        link = h(link, h(unhex(event["salt"]), *(event[fact] for fact in FACTS), reason_digest))
        require(not reason or h(unhex(reason["salt"]), reason["text"]) == reason_digest, f"reason {seq} was changed")
        if event["action"] == "replay.stage":
            stages[seq] = json.loads(event["detail"])["outcomes_digest"]
    require({"seq": seq, "hash": link.hex()} == manifest["through"], "its events do not lead to the signed hash")

    outcomes: dict[int, list[bytes | str]] = {stage: [] for stage in stages}
    for send in map(json.loads, archive.open("outcomes.jsonl")):
        require(send["seq"] in stages, f"event {send['seq']} is no stage, and has outcomes")
        words = f"{send['message']} {send['state']} {send['sqs_message_id'] or ''}"
        outcomes[send["seq"]] += [words, unhex(send["content_digest"])]
    for stage, digest in stages.items():
        require(h(*outcomes[stage]).hex() == digest, f"the outcomes of event {stage} were changed")
    return f"The evidence of {manifest['about']} is whole, up to event {seq}."


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        print(verify(ZipFile(sys.argv[1]), Ed25519PublicKey.from_public_bytes(unhex(sys.argv[2]))))
    except InvalidSignature:
        sys.exit("The evidence does not verify: it was changed, or was not signed with this key.")
    except Exception as cause:
        sys.exit(f"The evidence does not verify: {cause}")
