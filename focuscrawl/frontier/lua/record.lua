-- Takes a key. Returns nothing, or the URL, its host's rest and its site's pages.
local url = get_url(ARGV[OWN])
if not url then return nil end
local host = get_host(url.host)
return {url.key .. pack_url(url), rest_of(host), pages_of(get_site(host.site))}
