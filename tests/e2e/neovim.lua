-- Drives hlod with Neovim's own client, through integrations/neovim. test_editors.py runs it.
vim.lsp.config('hlod', { cmd = { vim.env.HLOD, 'lsp' } })
if vim.env.HLOD_ENCODING == 'utf-16' then
  vim.lsp.config('hlod', { capabilities = { general = { positionEncodings = { 'utf-16' } } } })
end
vim.lsp.enable('hlod')
vim.cmd.edit(arg[1])

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. ' is not ' .. vim.inspect(expected))
end

local function await(what, condition)
  assert(vim.wait(60000, condition, 10), 'gave up waiting for ' .. what)
end

local function has(text)
  return vim.fn.search('\\V' .. text, 'nw') > 0
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. pattern) > 0, pattern)
end

local function word()
  return vim.fn.expand('<cword>')
end

local function diagnostic_codes()
  local diagnostics = vim.diagnostic.get(0)
  table.sort(diagnostics, function(a, b) return a.lnum < b.lnum end)
  return vim.tbl_map(function(d) return d.code end, diagnostics)
end

local function await_diagnostics(codes)
  await(vim.inspect(codes), function() return vim.deep_equal(diagnostic_codes(), codes) end)
end

await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
local client = vim.lsp.get_clients()[1]
expect({ vim.bo.filetype, vim.bo.fileformat, vim.b.current_syntax }, { 'hlo', 'dos', 'hlo' })
expect(client.offset_encoding, vim.env.HLOD_ENCODING)

local function request(method, params)
  local here = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local reply = assert(client:request_sync(method, vim.tbl_extend('force', here, params or {}), 60000))
  return assert(reply.result, vim.inspect(reply))
end

-- The words at the places that one of Neovim's commands lists.
local function listed(command)
  local items
  command({ on_list = function(list) items = list.items end })
  await('a list', function() return items ~= nil end)
  return vim.tbl_map(function(item)
    return vim.fn.getline(item.lnum):sub(item.col):match('^[%w_]+')
  end, items), items
end

local function field(list, name)
  return vim.tbl_map(function(item) return item[name] end, list)
end

local function run_action(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find(title) end })
end

await_diagnostics({ 'loop-invariant', 'unused' })

go_to('exponential(%\\zsw')
expect(listed(vim.lsp.buf.definition), { 'w' })
expect(listed(vim.lsp.buf.implementation), { 'weights' })
expect(listed(function(options) vim.lsp.buf.references(nil, options) end), { 'w', 'w', 'w' })
expect(#request('textDocument/documentHighlight'), 3)
assert(request('textDocument/hover').contents.value:find('Value from: `%weights`', 1, true))
expect(vim.list_slice(listed(vim.lsp.buf.document_symbol), 1, 3), { 'body', 'state', 'sum' })
expect(listed(function(options) vim.lsp.buf.workspace_symbol('wei', options) end), { 'weights' })
expect(field(request('textDocument/foldingRange'), 'startLine'), { 2, 17, 26, 31 })
expect(request('textDocument/signatureHelp').signatures[1].label, 'exponential(operand) [, result_accuracy=]')
expect(field(request('textDocument/completion').items, 'label'), { 'w', 'sum', 'state' })
local item = request('textDocument/prepareCallHierarchy')[1]
expect(request('callHierarchy/incomingCalls', { item = item })[1].from.name, 'main')

go_to('%\\zsnext =')
local _, python = listed(vim.lsp.buf.declaration)
expect({ python[1].filename, python[1].lnum }, { '/src/my model.py', 12 })
vim.cmd('normal! zt') -- Neovim asks only for the tokens that are in its window.
vim.lsp.semantic_tokens.force_refresh(0)
await('semantic tokens', function() return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0 end)
expect(vim.lsp.semantic_tokens.get_at_pos()[1].type, 'variable')

await('inlay hints', function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)
local hints = field(field(vim.lsp.inlay_hint.get({ bufnr = 0 }), 'inlay_hint'), 'label')
assert(vim.list_contains(hints, 'from %weights'), vim.inspect(hints))
assert(vim.list_contains(hints, 'changes layout from f32[2,3]{1,0} to f32[2,3]{0,1}'))

go_to('%\\zsweights =')
vim.lsp.buf.rename('kernel')
await('the new name', function() return has('tuple(%start, %kernel)') end)
expect(word(), 'kernel')

go_to('tuple(%start, %\\zskernel')
vim.cmd.normal('xp')
await('an error', function() return vim.list_contains(diagnostic_codes(), 'undefined-name') end)
run_action('^Change to kernel')
await_diagnostics({ 'loop-invariant', 'unused' })

run_action('^Run dce')
await_diagnostics({ 'loop-invariant' })
vim.cmd.write()
expect(client:request_sync('module/text', { uri = vim.uri_from_bufnr(0) }, 60000).result.text,
  table.concat(vim.fn.readfile(arg[1]), '\r\n') .. '\r\n')
