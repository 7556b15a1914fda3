-- Takes URLs: those to queue, then the refused ones, which come already finished.
for at = OWN, #ARGV, 3 do
  local old = get_url(ARGV[at])
  if not old then
    put_url(given_url(at), false)
  elseif old.state == QUEUED then
    local url = unpack_url(old.key, ARGV[at + 2])
    if url.state == QUEUED and (url.role ~= LINK_ROLE or old.role == LINK_ROLE) then
      url.address, url.host, url.note = old.address, old.host, old.note
      put_url(url, old)
    end
  end
end
flush()
