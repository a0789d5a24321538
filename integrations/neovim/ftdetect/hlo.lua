-- XLA dumps its modules and its reports alike as `module_*.txt`.
local function if_module(_, buffer)
  local first = vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] or ''
  return first:match('^HloModule') and 'hlo' or nil
end

vim.filetype.add({
  extension = { hlo = 'hlo' },
  pattern = { ['module_.*%.txt'] = { if_module, { priority = 1 } } },
})
