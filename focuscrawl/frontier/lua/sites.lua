-- Takes a count above 0.
local sites = {}
for at, name in ipairs(call('ZREVRANGE', 'top_sites', 0, ARGV[OWN] - 1)) do
  local site = get_site(name)
  sites[at] = {name, site.downloaded, site.kept}
end
return sites
