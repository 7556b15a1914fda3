-- Takes URLs.
for at = OWN, #ARGV, 3 do
  local old = get_url(ARGV[at])
  if not old or old.state ~= LEASED then put_url(given_url(at), old) end
end
flush()
