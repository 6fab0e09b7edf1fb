/** The app manifest that `codemonkey bots setup slack` prints. Slack creates the app from it. */
export const MANIFEST = `display_information:
  name: CodeMonkey
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: CodeMonkey
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - chat:write
      - files:read
      - groups:history
      - im:history
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events: [app_mention, message.channels, message.groups, message.im]`;
