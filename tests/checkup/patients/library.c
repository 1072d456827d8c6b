/* Stands in for a library, under whatever name a test gives it. Like any server that embeds plain
 * Lua, it exports Lua's interface. */

void lua_newstate(void);
void lua_newstate(void)
{
}
