"""An echo bot on python-telegram-bot, which the one process is measured against: python -m bench.echo_bot URL TOKEN"""

import sys

from telegram import Update
from telegram.ext import ApplicationBuilder, ContextTypes, MessageHandler, filters


async def echo(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message and update.message.text:
        await update.message.reply_text(update.message.text)


if __name__ == "__main__":
    application = ApplicationBuilder().base_url(f"{sys.argv[1]}/bot").token(sys.argv[2]).build()
    application.add_handler(MessageHandler(filters.TEXT, echo))
    application.run_polling()
