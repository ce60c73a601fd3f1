-- The health of a Runtime or a RuntimeRollout for Argo CD, by the rules of kstatus, with Stalled as Degraded.
-- Argo CD passes the object as `obj`, and opens none of Lua's libraries for strings.

local status = obj.status or {}
local conditions = status.conditions or {}

local function verdict(health, condition)
  local message = condition.reason or ""
  if condition.message ~= nil and condition.message ~= "" then
    message = message .. ": " .. condition.message
  end
  return { status = health, message = message }
end

if obj.metadata.deletionTimestamp ~= nil then
  return { status = "Progressing", message = "The cluster is being deleted." }
end

-- Stricter than kstatus, which takes silence for health: a status without a generation, or
-- without Ready, is not yet a verdict of Trellis.
local unseen = { status = "Progressing", message = "Waiting for Trellis to look at this generation." }
if status.observedGeneration ~= obj.metadata.generation then
  return unseen
end

for _, condition in ipairs(conditions) do
  if condition.type == "Reconciling" and condition.status == "True" then
    return verdict("Progressing", condition)
  end
  if condition.type == "Stalled" and condition.status == "True" then
    return verdict("Degraded", condition)
  end
end

for _, condition in ipairs(conditions) do
  if condition.type == "Ready" then
    return verdict(condition.status == "True" and "Healthy" or "Progressing", condition)
  end
end

return unseen
