"""One small file of each text format."""

SAMPLES = {
    "edgelist": 'Edges\nsource,target,weight\n"a b",c,1.5\n# note\nc,d,2\n',
    "matrix": ",a,b,c\na,0,1.5,\nb,1.5,0,2\nc,,2,0\n",
    "adjlist": "# note\na b c\nb c\nd\n",
    "sif": "a b\tpp\tc\td\nc\tpd\td\ne\n",
    "metis": "% note\n3 2 11\n1 2 5\n1 1 5 3 6\n1 2 6\n",
    "mtx": "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 1.5\n3 2 2\n",
    "konect": "% sym posweighted\n% 2 3 3\n1 2 1.5 99\n2 3 2 99\n",
    "pajek": '*Vertices 3\n1 "a b"\n2 c\n3 d\n*Edges\n1 2 1.5\n*Arcslist\n2 3\n',
    "gml": 'graph [ node [ id 1 label "a" ]\nnode [ id 2 ] edge [ source 1 target 2 value 3 ] ]',
    "graphml": (
        '<graphml><key id="w" for="edge" attr.name="weight"><default>2</default></key>\n'
        '<graph><node id="a"><data key="k">x</data></node><node id="b"/>\n'
        '<edge source="a" target="b"><data key="w">1.5</data></edge></graph></graphml>'
    ),
    "gexf": (
        '<gexf><graph><attributes class="node"><attribute id="0" title="k" type="integer">\n'
        '<default>1</default></attribute></attributes><nodes><node id="1" label="a"><attvalues>\n'
        '<attvalue for="0" value="2"/></attvalues></node><node id="2" label="b"/></nodes>\n'
        '<edges><edge source="1" target="2" weight="1.5"/></edges></graph></gexf>'
    ),
}
