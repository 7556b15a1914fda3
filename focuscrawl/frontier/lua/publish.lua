-- Takes a call's id, a lesson, and how many lessons to keep, or 0 to pin it.
local call_id, lesson, keep = ARGV[OWN], ARGV[OWN + 1], ARGV[OWN + 2]
if call('HGET', 'last_published', worker) == call_id then return end
mark_format()
if keep == '0' then
  call('XADD', 'pinned_lessons', '*', worker, lesson)
else
  call('XADD', 'lessons', 'MAXLEN', '~', keep, '*', worker, lesson)
end
call('HSET', 'last_published', worker, call_id)
