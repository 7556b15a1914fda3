-- Takes a token, a rest, and the URL with its note.
local lease = get_lease(ARGV[OWN])
if not lease then
  return closed_by(unpack_url('', ARGV[OWN + 4]).note:sub(1, CALL_ID_SIZE), ARGV[OWN + 2])
end
local url = given_url(OWN + 2)
url.key = lease.key
put_url(url, close_lease(lease, tonumber(ARGV[OWN + 1]), now, url.note:sub(CALL_ID_SIZE + 1)))
flush()
return 1
