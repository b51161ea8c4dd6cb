"""Writing documents into a folder of standoff, brat or BioDRB, as a command would."""

from bioextract.batch.destination import choose_destination
from bioextract.batch.order import Order
from bioextract.formats.rendering import render


def destination(output_format, output, inputs=(), force=False, declared=()):
    return choose_destination(Order(inputs, [], output_format, output, force=force), declared)


def write_folder(output_format, folder, *documents, force=False, declared=()):
    (output,) = destination(output_format, folder, (), force, declared).outputs()
    output.open()
    for document in documents:
        output.write(document, render(document, output_format))
    output.finish()
    return folder
