"""Stricter parsing than Click's own."""

import click


class OnceEach(click.Command):
    """Refuses a second use of an option that takes one value. Click would drop the first without a word."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag) and given.count(option) > 1:
                raise click.UsageError(f"{option.opts[0]} may be given only once. Write a list with commas.", ctx)
        return super().parse_args(ctx, args)
