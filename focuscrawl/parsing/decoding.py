def to_utf8(body: bytes, content_type: str, *, is_markup: bool = True) -> bytes:
    return body.decode(errors="replace").encode()
