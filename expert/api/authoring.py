from ..authoring import drafting
from ..cases.readers import read
from ..language.writers import to_yaml
def draft(table, goal):
    return to_yaml(drafting.draft(read(table),[goal]).document)
