-- Takes a count and the last ids read from the pinned and the other lessons.
-- Returns other workers' lessons and the new last ids.
local count, lessons = tonumber(ARGV[OWN]), {}

local function read(name, last)
  while #lessons < count do
    local batch = call('XRANGE', name, '(' .. last, '+', 'COUNT', count - #lessons)
    if #batch == 0 then break end
    for _, item in ipairs(batch) do
      local author, lesson = unpack(item[2])
      if author ~= worker then lessons[#lessons + 1] = lesson end
      last = item[1]
    end
  end
  return last
end

return {lessons, read('pinned_lessons', ARGV[OWN + 1]), read('lessons', ARGV[OWN + 2])}
